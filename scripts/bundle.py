"""Gathers a conda-forge build's programs, with their libraries and licences, into the portable bundles.

scripts/portable runs it, in the environment that the programs were built in.
"""

import argparse
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PREFIX = Path(os.environ["CONDA_PREFIX"]).resolve()
OLDEST_GLIBC = (2, 28)
MOST_PACKED_CLI_BYTES = 25_000_000

GLIBC_LIBRARY = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|util|pthread|resolv))\.so\.\d+")
# They are compiled into the programs, so no library of theirs shows that they were used.
HEADER_PACKAGES = ("libboost-headers", "cli11", "dlpack", "eigen", "libhwy", "nlohmann_json", "opencl-headers")
QT_PLUGINS = (
    "platforms/libqxcb.so",
    "platforms/libqoffscreen.so",
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
)
# The system's fonts come first. A server may have none, and then gets the bundle's.
FONT_SETTINGS = """<?xml version="1.0"?>
<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">../fonts</dir>
  <cachedir prefix="xdg">tdscope/fontconfig</cachedir>
</fontconfig>
"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    texts: tuple[Path, ...]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def binutil(name: str) -> Path:
    return PREFIX / "bin" / f"x86_64-conda-linux-gnu-{name}"


def refuse_later_glibc(binary: Path) -> None:
    wanted = re.findall(r"\bGLIBC_(\d+)\.(\d+)", output_of(binutil("objdump"), "-p", binary))
    if any((int(major), int(minor)) > OLDEST_GLIBC for major, minor in wanted):
        raise SystemExit(f"{binary} needs a later glibc than {OLDEST_GLIBC[0]}.{OLDEST_GLIBC[1]}")


def calls_into(binary: Path, library: Path) -> bool:
    def symbols(file: Path, which: str) -> set[str]:
        return {line.split()[-1].partition("@")[0] for line in output_of(binutil("nm"), "-D", which, file).splitlines()}

    return not symbols(binary, "--undefined-only").isdisjoint(symbols(library, "--defined-only"))


def read_packages() -> tuple[dict[str, Package], dict[Path, Package]]:
    """The environment's packages, by name and by each of their files."""
    by_name: dict[str, Package] = {}
    by_file: dict[Path, Package] = {}
    for path in (PREFIX / "conda-meta").glob("*.json"):
        record = json.loads(path.read_text())
        texts = list(Path(record["extracted_package_dir"]).glob("info/licenses/*"))
        texts += [PREFIX / file for file in record["files"] if file.startswith("share/licenses/")]
        package = Package(record["name"], record["version"], record.get("license", ""), tuple(texts))
        by_name[package.name] = package
        by_file.update((PREFIX / file, package) for file in record["files"])
    return by_name, by_file


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.by_name, self.by_file = read_packages()
        self.packages = {self.by_name[name] for name in HEADER_PACKAGES}

    def write(self, place: str, text: str) -> None:
        (self.folder / place).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / place).write_text(text)

    def add_file(self, source: Path, place: str) -> Path:
        target = self.folder / place
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
        if source.resolve() in self.by_file:
            self.packages.add(self.by_file[source.resolve()])
        return target

    def add_binary(self, source: Path, place: str) -> None:
        """With all that it links, but for glibc."""
        if (self.folder / place).exists():
            return
        target = self.add_file(source, place)
        target.chmod(0o755)
        refuse_later_glibc(source)
        output_of(binutil("strip"), "--strip-unneeded", target)
        # An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, which a cluster's modules fill with other versions.
        libraries = os.path.relpath(self.folder / "lib", target.parent)
        output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{libraries}", target)
        for name in output_of("patchelf", "--print-needed", target).split():
            if GLIBC_LIBRARY.fullmatch(name):
                continue
            # It names Boost.Regex and ICU, which are 40 MB, and calls neither.
            if source.name.startswith("libboost_iostreams") and not calls_into(target, PREFIX / "lib" / name):
                output_of("patchelf", "--remove-needed", name, target)
            else:
                self.add_binary(PREFIX / "lib" / name, f"lib/{name}")

    def licence_texts(self, package: Package) -> tuple[Path, ...]:
        """Some packages that were split from one source leave the text to a sibling."""
        siblings = [other for other in self.by_name.values() if other.version == package.version]
        for other in [package, *siblings]:
            if other.texts and other.licence == package.licence:
                return other.texts
        raise SystemExit(f"the package {package.name} has no licence text; has the package cache been cleaned?")

    def add_licences(self, own: list[str]) -> None:
        self.add_file(ROOT / "LICENSE", "share/licences/tdscope/LICENSE")
        for name in own:
            self.add_file(ROOT / "LICENSES" / f"{name}.txt", f"share/licences/tdscope/{name}.txt")
        lines = ["These conda-forge packages are in this bundle. Each has a folder here with its licence.", ""]
        for package in sorted(self.packages, key=lambda each: each.name):
            place = self.folder / "share/licences" / package.name
            place.mkdir(exist_ok=True)
            for text in self.licence_texts(package):
                if text.is_dir():
                    shutil.copytree(text, place / text.name, dirs_exist_ok=True)
                else:
                    shutil.copyfile(text, place / text.name)
            if "GCC-exception" in package.licence:  # the package has only the exception
                shutil.copyfile(ROOT / "LICENSES/GPL-3.0-or-later.txt", place / "GPL-3.0.txt")
            lines.append(f"{package.name} {package.version}: {package.licence}")
        self.write("share/licences/README", "\n".join(lines) + "\n")

    def pack(self, version: str) -> Path:
        packed = self.folder.with_name(f"{self.folder.name}-{version}-linux-x86_64.tar.gz")
        output_of(
            "tar", "-czf", packed, "--owner=0", "--group=0", "--numeric-owner", "-C", packed.parent, self.folder.name
        )
        return packed


def add_server(bundle: Bundle, build: Path, name: str) -> None:
    """What another machine needs, and the list by which it is uploaded and checked."""
    for program in ("tdscope-cli", "tdscope-bench"):
        bundle.add_binary(build / "bin" / program, f"bin/{program}")
    hdf5 = output_of("patchelf", "--print-soname", PREFIX / "lib/libhdf5.so").strip()  # it is loaded on first use
    bundle.add_binary(PREFIX / "lib" / hdf5, f"lib/{hdf5}")
    bundle.add_licences(["Apache-2.0"])
    bundle.write("share/tdscope/bundle.txt", f"{name}\n{platform.system()} {platform.machine()}\n")
    # The window's bundle adds to the list of licences.
    files = sorted(path for path in bundle.folder.rglob("*") if path.is_file() and path.name != "README")
    checksums = (
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(bundle.folder)}\n" for path in files
    )
    bundle.write("share/tdscope/server.sha256", "".join(checksums))


def add_window(bundle: Bundle, build: Path) -> None:
    for program in ("tdscope", "tdscope-bench-views"):
        bundle.add_binary(build / "bin" / program, f"bin/{program}")
    for plugin in QT_PLUGINS:
        bundle.add_binary(PREFIX / "lib/qt6/plugins" / plugin, f"plugins/{plugin}")
    bundle.write("bin/qt.conf", "[Paths]\nPrefix = ..\nPlugins = plugins\n")
    bundle.add_file(PREFIX / "fonts/DejaVuSans.ttf", "share/fonts/DejaVuSans.ttf")
    bundle.write("share/tdscope/fonts.conf", FONT_SETTINGS)
    bundle.add_licences(["Apache-2.0", "GPL-3.0-or-later"])
    bundle.add_file(ROOT / "LICENSES/GPL-3.0-or-later.txt", "share/licences/qcustomplot/GPL-3.0-or-later.txt")
    shutil.copytree(ROOT / "docs", bundle.folder / "share/doc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    name = output_of(arguments.build / "bin/tdscope-cli", "serve", "--identify").strip()
    shutil.rmtree(arguments.output, ignore_errors=True)

    command_line = Bundle(arguments.output / "tdscope-cli")
    add_server(command_line, arguments.build, name)
    application = Bundle(arguments.output / "tdscope")
    add_server(application, arguments.build, name)
    add_window(application, arguments.build)

    for bundle in (command_line, application):
        packed = bundle.pack(name.partition("-")[0])
        print(f"{packed}  {packed.stat().st_size / 1e6:.1f} MB")
        if bundle is command_line and packed.stat().st_size > MOST_PACKED_CLI_BYTES:
            raise SystemExit(f"{packed} is past the limit of {MOST_PACKED_CLI_BYTES / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
