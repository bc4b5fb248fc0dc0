"""Reads the manual: its pages, fenced blocks, command lines, links and anchors."""
import collections
import re
import shlex
import textwrap

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")),
         *sorted(ROOT.glob("contrib/*/README.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
Block = collections.namedtuple("Block", "language text")


def name(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    return [Block(language, textwrap.dedent(text))
            for _, language, text in FENCE.findall(page.read_text())]


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(text):
    """Returns the code spans."""
    return [" ".join(span.replace("\\|", "|").split()) for span in re.findall(r"`([^`]+)`", text)]


def lines(block):
    """The command lines of an sh or console block, with their comments."""
    joined = block.text.replace("\\\n", " ").splitlines()
    if block.language == "console":
        return [line[2:] for line in joined if line.startswith("$ ")]
    return [line for line in joined if block.language == "sh" and line and line[0] != "#"]


def calls(line):
    """The arguments of each run of peertop in a line, which may be a pipeline or under sudo."""
    parts = [re.sub(r"^\s*sudo( -u \S+| -H)* ", "", part).strip(" &")
             for part in re.sub(r"\s#.*", "", line).split(" | ")]
    return [shlex.split(part)[1:] for part in parts if re.match(r"peertop( |$)", part)]


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", prose(page)))


def anchors(page):
    """Returns the anchors that GitHub generates from the headings."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}
