"""Puts the congeal program in the wheel.

It is built from this checkout with Go, unless scripts/release names a folder with a finished one in
CONGEAL_WHEEL_FILES, and its platform in CONGEAL_WHEEL_PLATFORM.
"""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


class Version(MetadataHookInterface):
    """The latest tag, with the commit if that is not the tagged one."""

    def update(self, metadata: dict[str, Any]) -> None:
        described = ""
        if shutil.which("git"):
            describe = ["git", "describe", "--tags", "--match", "v[0-9]*", "--always"]
            described = subprocess.run(describe, cwd=self.root, capture_output=True, text=True, check=False).stdout.strip()
        if tagged := re.fullmatch(r"v(.+?)(?:-\d+-(g[0-9a-f]+))?", described):
            metadata["version"] = "+".join(filter(None, tagged.groups()))
        else:
            metadata["version"] = f"0.0.0+g{described}" if described else "0.0.0"


class Program(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        files = Path(os.environ.get("CONGEAL_WHEEL_FILES") or self.build(Path(self.scratch.name)))
        if version == "editable":  # the package is imported from where it lies
            shutil.copytree(files, Path(self.root, "src/congeal/bin"), dirs_exist_ok=True)
            return
        platform = os.environ.get("CONGEAL_WHEEL_PLATFORM") or re.sub(r"[-.]", "_", sysconfig.get_platform())
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["force_include"][str(files)] = "congeal/bin"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def build(self, folder: Path) -> Path:
        repository = Path(self.root).parent
        if not (repository / "go.mod").exists() or not shutil.which("go"):
            raise RuntimeError("building congeal needs its whole repository, and Go on the PATH; a release's wheel needs neither")
        build = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", f"{folder}{os.sep}", "./cmd/congeal"]
        subprocess.run(build, cwd=repository, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        shutil.copy(repository / "LICENSE", folder)
        shutil.copy(repository / "sample/CREDIT.txt", folder / "SAMPLE-CREDIT.txt")
        return folder
