name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container: debian:12
    strategy:
      matrix:
        include:
          - {script: wheel, files: build/wheel/*.whl}
          - {script: portable, files: build/portable/*.tar.gz}
          - {script: package, files: build/release/packages/*.deb}
    steps:
      - name: Install what the checkout and micromamba need
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Build
        run: |
          git config --global --add safe.directory '*'
          scripts/${{ matrix.script }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.script }}
          path: ${{ matrix.files }}
          if-no-files-found: error

  attach:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: files
          merge-multiple: true
      - name: Attach the files to the tag's release
        working-directory: files
        run: |
          sha256sum -- * > ../SHA256SUMS
          gh release view "$TAG" > /dev/null || gh release create "$TAG" --verify-tag --generate-notes
          gh release upload "$TAG" --clobber ./* ../SHA256SUMS
