"""Refreshes the catalogues in i18n/ from the source and compiles them. Needs Qt's `lrelease`, which comes with QGIS.

Give a locale, such as `tr` or `ja`, to start a new language.
"""

from __future__ import annotations

import ast
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from aftermap import ROOT
from aftermap.cards import bundled_models, read_card

CONTEXT = "aftermap"
SOURCES = ("*.py", "analysis/*.py", "i18n/*.py", "processing/*.py", "report/*.py", "review/*.py", "ui/*.py")
DESCRIPTIONS = ".//Option[@name='{}']/Option/Option[@name='description']"


def texts() -> list[str]:
    """Every literal given to `tr`, the styles' legends, the graph's parameters and the bundled models' limits."""
    found = []
    for path in sorted(path for pattern in SOURCES for path in ROOT.glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "tr":
                found += [text.value for text in node.args if isinstance(text, ast.Constant)]
    for path in sorted(ROOT.glob("styles/*.qml")):
        found += [element.get("label") for element in ElementTree.parse(path).iter()]
    for path in sorted(ROOT.glob("processing/*.model3")):
        for section in ("parameterDefinitions", "outputs"):
            found += [each.get("value") for each in ElementTree.parse(path).iterfind(DESCRIPTIONS.format(section))]
    found += [limit for path in bundled_models().values() for limit in read_card(path).limits]
    return sorted({text for text in found if isinstance(text, str) and any(char.isalpha() for char in text)})


def read(catalogue: Path) -> dict[str, str]:
    messages = ElementTree.parse(catalogue).iter("message") if catalogue.exists() else ()
    return {message.findtext("source", ""): message.findtext("translation", "") for message in messages}


def write(catalogue: Path, translations: dict[str, str]) -> None:
    root = ElementTree.Element("TS", version="2.1", language=catalogue.stem.removeprefix(f"{CONTEXT}_"))
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = CONTEXT
    for source, translation in translations.items():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = source
        ElementTree.SubElement(message, "translation", {} if translation else {"type": "unfinished"}).text = translation
    ElementTree.indent(root)
    catalogue.write_text(f"{ElementTree.tostring(root, 'unicode', xml_declaration=True)}\n", "utf-8")


def main(new_locales: list[str]) -> None:
    started = [ROOT / "i18n" / f"{CONTEXT}_{locale}.ts" for locale in new_locales]
    for catalogue in sorted({*ROOT.glob("i18n/*.ts"), *started}):
        known = read(catalogue)
        translations = {text: known.get(text, "") for text in texts()}
        write(catalogue, translations)
        subprocess.run(["lrelease", "-silent", str(catalogue)], check=True)
        missing = [text for text, translation in translations.items() if not translation]
        print(f"{catalogue.name}: {len(translations)} texts, {len(missing)} not translated", *missing, sep="\n  ")


if __name__ == "__main__":
    main(sys.argv[1:])
