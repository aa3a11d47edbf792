"""Data that 6d486e1 read otherwise than today's readers do.

Run with that release, this writes a journal on each into ``6d486e1/read-otherwise``.
"""

import tempfile
from pathlib import Path

import alviz

FOLDER = Path(__file__).parent / "6d486e1" / "read-otherwise"
NAMES = ("numbered.csv", "mail")


def write_data(folder):
    """A table with a shuffled running number, and a folder of mail."""
    rows = (f"{n * 37 % 120 + 1},{n * n % 17 / 4},{n * 7 % 31 / 8}\n" for n in range(120))
    (folder / "numbered.csv").write_text("sample,a,b\n" + "".join(rows))
    (folder / "mail").mkdir()
    for n in range(60):
        topic = ("invoice payment", "crash error")[n % 2]
        mail = f"From: a@example.org\nSubject: Request {n}\n\nPlease help with my {topic}.\n"
        (folder / "mail" / f"{n:02}.eml").write_text(mail)


if __name__ == "__main__":
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        write_data(Path(scratch))
        for name in NAMES:
            journal = FOLDER / f"{Path(name).stem}.jsonl"
            with alviz.BatchSession(Path(scratch, name), classes=["x", "y"], journal=journal) as s:
                for _ in range(12):
                    query = s.ask()
                    s.tell(query, "xy"[query.row % 2])
