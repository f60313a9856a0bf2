"""Play each spreadsheet's suite, and print the share of conversations that pass.

python -m benchmarks.spreadsheets [FOLDER] [--system NAME | --by-meaning]
"""

import argparse
import re
import tempfile
from pathlib import Path

from benchmarks.harness import Portal

_PASSED = re.compile(r"(\d+) of (\d+)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "first")
    parser.add_argument("--system")
    parser.add_argument("--by-meaning", action="store_true")
    given = parser.parse_args()
    options = ["--system", given.system] if given.system else []
    options += ["--by-meaning"] if given.by_meaning else []
    passed = total = 0
    with tempfile.TemporaryDirectory() as folder:
        portal = Portal(Path(folder))
        for number, sheet in enumerate(sorted(given.folder.resolve().iterdir())):
            suite = sheet.with_suffix(".suite.yaml")
            if not suite.exists():
                continue
            portal.run("import_pack", sheet, "--name", number).check_returncode()
            played = portal.run("check_suite", suite, "--pack", number, *options)
            print(f"{sheet.name}\n{played.stdout or played.stderr}")
            own, of = _PASSED.findall(played.stdout)[-1]
            passed, total = passed + int(own), total + int(of)
    print(f"{passed} of {total} conversations passed: {passed / total:.2f}")


if __name__ == "__main__":
    main()
