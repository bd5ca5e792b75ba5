"""Makes plain docstrings safe for Markdown, where >>> is a quotation and a[i][j] a link."""

import re

import griffe

EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)
CODE_OR_ENTRY = re.compile(r"(`+).*?\1|(\w+\[\w+\]\[\w+\])", re.DOTALL)


class FenceCode(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            text = EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
            obj.docstring.value = CODE_OR_ENTRY.sub(lambda m: f"`{m[2]}`" if m[2] else m[0], text)
