"""Find a program, or install conda-forge's build of it into a folder."""

import asyncio
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from barometer.errors import BarometerError
from barometer.local import cache_folder


def find_or_install(
    name: str,
    spec: str,
    say: Callable[[str], None],
    suits: Callable[[str], bool] = lambda _: True,
) -> Path:
    """`spec` is a conda match, such as "ollama 0.24.* cpu*". `suits` judges the one on the PATH."""
    if (found := shutil.which(name)) and suits(found):
        return Path(found)
    prefix = cache_folder() / "programs" / name
    prefix.mkdir(parents=True, exist_ok=True)
    finished = prefix / ".installed"
    with FileLock(prefix / ".lock"):
        if not finished.exists():
            say(f"Installing {name} from conda-forge into {prefix}")
            try:
                asyncio.run(_install(spec, prefix))
            # The installer's errors share no base class.
            except Exception as error:
                raise BarometerError(
                    f"Could not install {name} from conda-forge: {error}. Check the connection, "
                    f"or install {spec} yourself so that it is on the PATH."
                ) from error
            finished.touch()
    folders = (prefix / "bin", prefix / "Library" / "bin")
    if found := next(filter(None, (shutil.which(name, path=folder) for folder in folders)), None):
        return Path(found)
    raise BarometerError(f"{prefix}: does not hold {name}. Delete that folder and try again.")


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, target_prefix=prefix, show_progress=False)
