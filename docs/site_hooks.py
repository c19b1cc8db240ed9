"""What MkDocs needs to build the manual, which is written to read as plain Markdown too."""

import re
from pathlib import Path

import griffe
from mkdocs.structure.files import File

ROOT = Path(__file__).parent.parent
PUBLISHED = ("CHANGELOG.md", "games/*.*", "notebooks/*.ipynb", "reports/*.*")


def on_files(files, config):
    """Copy the linked files that lie beside docs/ to the top of the site."""
    for pattern in PUBLISHED:
        for path in sorted(ROOT.glob(pattern)):
            name = path.relative_to(ROOT).as_posix()
            files.append(File.generated(config, name, abs_src_path=str(path)))
    return files


def on_page_markdown(markdown, page, **_):
    """Make a link that leaves docs/ stop at the top of the site."""
    to_top = "](" + "../" * page.file.src_uri.count("/")
    return markdown.replace(to_top + "../", to_top)


class Docstrings(griffe.Extension):
    """Show on the site what the docstrings show in `help`."""

    def on_object(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = _with_markdown_lists(_with_examples_titled(obj.docstring.value))
            _correct_types(obj)


def _with_examples_titled(text):
    """Without the title, Markdown would take a doctest for a quotation."""
    return text if "Examples\n" in text else text.replace("\n>>>", "\nExamples\n--------\n>>>", 1)


def _with_markdown_lists(text):
    return re.sub(r"^(``.+``)\n {4}", r"- \1: ", text, flags=re.MULTILINE)


def _correct_types(obj):
    """Give names that share an entry their own types and defaults, and not the first one's."""
    known = obj.parameters if obj.is_function else obj.attributes
    for section in obj.docstring.parsed:
        for entry in section.value if section.kind in ("parameters", "attributes") else ():
            if entry.name in known:
                entry.annotation = known[entry.name].annotation
                if obj.is_function:
                    entry.value = known[entry.name].default
