"""Writes a page, or other text, so that only a whole file reaches its destination."""

from ...engine.delivery import Output


def deliver_text(output: Output, text: str) -> None:
    draft = output.scratch / output.path.name
    with output.writing():
        # A file name in another encoding reaches the text as surrogates.
        draft.write_text(text, "utf-8", "replace")
        output.move_in([draft])
