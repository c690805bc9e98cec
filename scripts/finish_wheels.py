"""Puts the programs and all libraries into the wheels that scikit-build-core has made, and tags them manylinux.

scripts/wheel runs it, in the environment that they were built in.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from bundle import GLIBC_LIBRARY, PREFIX, Bundle, add_server, add_window, binutil, output_of, refuse_later_glibc

PLATFORM = "manylinux_2_28_x86_64"
# What that tag lets the system's compiler libraries be asked for.
NEWEST_VERSIONS = {"GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11), "GCC": (7, 0, 0)}
COMPILER_LIBRARIES = {"libstdc++.so.6": ("GLIBCXX", "CXXABI"), "libgcc_s.so.1": ("GCC",)}


def private_name(name: str) -> str:
    """A process loads each name once, so a usual one would be torch's or h5py's too, whoever came first."""
    return "libtdscope-" + name.removeprefix("lib")


def imports_by_version(binary: Path, families: tuple[str, ...]) -> dict[str, list[str]]:
    listed = output_of(binutil("nm"), "-D", "--undefined-only", binary)
    imports = defaultdict(list)
    for symbol, version in re.findall(rf"(\S+)@((?:{'|'.join(families)})_[\d.]+)$", listed, re.MULTILINE):
        imports[version].append(symbol)
    return imports


def is_too_new(version: str) -> bool:
    family, _, number = version.partition("_")
    return tuple(map(int, number.split("."))) > NEWEST_VERSIONS[family]


def link_stand_in(imports: dict[str, list[str]], target: Path) -> None:
    """A library of only these parts of libstdc++.

    A whole second libstdc++ would share the numbering of its locale facets with the first, and break its streams.
    """
    with tempfile.NamedTemporaryFile("w") as script:
        for number, (version, symbols) in enumerate(imports.items()):
            script.write(f"{version} {{ global: {'; '.join(symbols)}; {'' if number else 'local: *;'} }};\n")
        script.flush()
        wanted = [f"-Wl,--undefined={symbol}" for symbols in imports.values() for symbol in symbols]
        options = [f"-Wl,--version-script={script.name},-soname={target.name},--as-needed", "-static-libstdc++", "-s"]
        output_of(os.environ["CXX"], "-shared", "-o", target, "-x", "c++", os.devnull, *wanted, *options)


def make_self_contained(binary: Path, libraries: Path) -> None:
    """Gives it private copies of all that it links, but for what every manylinux system has."""
    refuse_later_glibc(binary)
    output_of(binutil("strip"), "--strip-unneeded", binary)
    for name in output_of("patchelf", "--print-needed", binary).split():
        if GLIBC_LIBRARY.fullmatch(name):
            continue
        imports = imports_by_version(binary, COMPILER_LIBRARIES[name]) if name in COMPILER_LIBRARIES else None
        if imports is not None and not any(map(is_too_new, imports)):
            continue
        if any(re.search("locale|_Unwind_", symbol) for symbols in (imports or {}).values() for symbol in symbols):
            raise SystemExit(f"{binary.name} needs a newer {name}, and parts of it that a process can have only once")
        if imports and name.startswith("libstdc++"):
            copy = libraries / f"{binary.name.partition('.')[0]}-{name}"
            link_stand_in(imports, copy)
            make_self_contained(copy, libraries)
        else:
            copy = libraries / private_name(name)
            add_library(name, copy)
        output_of("patchelf", "--replace-needed", name, copy.name, binary)
    output_of(
        "patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(libraries, binary.parent)}", binary
    )


def add_library(name: str, copy: Path) -> None:
    if copy.exists():
        return
    # The programs' copy has already lost the dependencies that it names and never calls.
    shutil.copy(copy.parent.parent / "programs/lib" / name, copy)
    make_self_contained(copy, copy.parent)
    output_of("patchelf", "--set-soname", private_name(name), copy)


def finish(raw: Path, programs: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        output_of(sys.executable, "-m", "wheel", "unpack", raw, "--dest", scratch)
        (unpacked,) = Path(scratch).iterdir()
        package = unpacked / "tdscope"
        shutil.rmtree(package / "programs")
        shutil.copytree(programs, package / "programs")
        (package / "lib").mkdir()
        (module,) = package.glob("_native.*so")
        make_self_contained(module, package / "lib")
        # The system's must come before any stand-in. Or it would take its own variables from there while a later
        # library took them from it, and std::call_once would crash in `import torch`.
        output_of("patchelf", "--add-needed", "libstdc++.so.6", module)
        hdf5 = output_of("patchelf", "--print-soname", PREFIX / "lib/libhdf5.so").strip()
        add_library(hdf5, package / "lib" / hdf5)  # it is loaded by this path
        (description,) = unpacked.glob("*.dist-info/WHEEL")
        description.write_text(re.sub(r"-linux_x86_64$", f"-{PLATFORM}", description.read_text(), flags=re.MULTILINE))
        output_of(sys.executable, "-m", "wheel", "pack", unpacked, "--dest-dir", output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    programs = Bundle(arguments.build / "programs")
    shutil.rmtree(programs.folder, ignore_errors=True)
    add_server(programs, arguments.build, output_of(arguments.build / "bin/tdscope-cli", "serve", "--identify").strip())
    add_window(programs, arguments.build)
    binding = next(Path(sys.prefix).glob("lib/python*/site-packages/nanobind-*.dist-info"))
    programs.add_file(next(binding.rglob("LICENSE")), "share/licences/nanobind/LICENSE")

    arguments.output.mkdir(parents=True, exist_ok=True)
    for raw in sorted((arguments.build / "raw").glob("*.whl")):
        finish(raw, programs.folder, arguments.output)
    for wheel in sorted(arguments.output.glob("*.whl")):
        print(f"{wheel}  {wheel.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
