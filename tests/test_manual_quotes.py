"""What the manual quotes and links to exists."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
}
NODES = [
    node
    for path in (ROOT / "lipsync_addon").rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Constant | ast.Call)
]
TEXTS = {node.value for node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str)}
TEMPLATES = "\n".join(
    re.sub(r"\{\w[^{}]*\}", "…", re.sub('["`]', "", node.args[1].value)).lower()
    for node in NODES
    if isinstance(node, ast.Call)
    and getattr(node.func, "id", "") in ("Notice", "refusal")
    and isinstance(node.args[1], ast.Constant)
)


def quotes(page):
    """The first column of each table that is headed Message or Warning. Semicolons separate quotes."""
    for table in re.findall(r"(?m)^\| (?:Message|Warning) \|.*\n\|[-|]+\n((?:\|.*\n)+)", page):
        for cell in re.findall(r"(?m)^\| (.*?) \|", table):
            yield from re.sub(r'["`]| \(warnings?\)', "", cell).split("; ")


def is_in_a_message(quote):
    """An ellipsis stands for a value, or for words that are left out."""
    pattern = ".*".join(re.escape(part.strip()) for part in quote.lower().strip("… ").split("…"))
    return re.search(pattern, TEMPLATES) is not None


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_quoted_message_exists():
    found = [(path.name, quote) for path, page in PAGES.items() for quote in quotes(page)]
    assert len(found) > 150
    assert [each for each in found if not is_in_a_message(each[1])] == []


def test_a_message_that_was_reworded_is_noticed():
    assert is_in_a_message("there is no channel …, as it has only …")
    assert not is_in_a_message("there is no channel …, as it has just …")


@pytest.mark.parametrize("name", ["transcripts.md", "troubleshooting.md"])
def test_every_button_that_is_named_exists(name):
    bold = re.findall(r"\*\*(.+?)\*\*", re.sub(r"`.*?`", "", PAGES[ROOT / "docs" / name]))
    labels = {label for path in bold for label in path.split(" > ")}
    assert {label for label in labels if not any(text.startswith(label) for text in TEXTS)} == set()


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for path, page in PAGES.items():
        for link in re.findall(r"\]\((?!https?:)([^()\s]+)\)", page):
            file, _, anchor = link.partition("#")
            target = (path.parent / file).resolve() if file else path
            if not target.exists() or (anchor and anchor not in anchors(target.read_text(encoding="utf-8"))):
                broken.append((path.name, link))
    assert broken == []
