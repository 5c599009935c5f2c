"""Has the `readwise` package write and read."""

import os
from datetime import UTC, datetime

from readwise import Readwise

client = Readwise(os.environ["EXCERPTA_TOKEN"])
client._url = f"{os.environ['EXCERPTA_URL']}/api/v2"

noon = datetime(2024, 5, 3, 12)
for text in ["学而时习之", "有朋自远方来", "学而时习之"]:
    client.create_highlight(text, "论语", author="孔子", highlighted_at=noon, category="podcasts", note="一")

[book] = client.get_books("podcasts")
assert (book.title, book.num_highlights, book.last_highlight_at) == ("论语", 2, noon.replace(tzinfo=UTC)), (
    book
)
highlights = list(client.get_book_highlights(book.id))
assert [(it.text, it.note) for it in highlights] == [("学而时习之", "一"), ("有朋自远方来", "一")], highlights

client.post(
    "/highlights/",
    {"highlights": [{"text": str(it), "title": "论语", "author": "孔子"} for it in range(1500)]},
)
assert client.delete(f"/highlights/{highlights[0].id}").status_code == 204
assert len({it.id for it in client.get_book_highlights(book.id)}) == 1501
