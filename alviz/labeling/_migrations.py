"""Whether a stored journal belongs to the data at hand, and the step from format 1 to format 2."""

from functools import cached_property
from pathlib import Path

from alviz.datasets._contents import feature_values
from alviz.datasets._corpus import Corpus
from alviz.datasets._table import Table
from alviz.labeling._fingerprint import fingerprint
from alviz.labeling._journal import FORMAT, VERSION, OtherDataError, Record
from alviz.labeling._row_identity import Match, Roster

FORMAT_1_REMEDY = (
    "If you have edited the data, open the journal once with the same rows in the same order as "
    "before, and its answers will follow them from then on. If you have not, the earlier alviz "
    "read your file differently: download predictions.csv from that version, and load it here."
)


class Subject:
    """What a journal is about: one kind of session on one set of rows."""

    def __init__(self, kind: str, data: Table | Corpus) -> None:
        self.kind, self.data = kind, data

    @cached_property
    def roster(self) -> Roster:
        """The rows' names and hashes."""
        return Roster.of(self.data)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the texts or features in their order; not of labels, which a file may gain."""
        data = self.data
        return fingerprint(data.texts if isinstance(data, Corpus) else feature_values(data))

    def record(self) -> Record:
        """Describe the data, for a header or for a later "data" event."""
        return {"fingerprint": self.fingerprint, "data": self.roster.record()}

    def header(self, settings: Record, arguments: Record | None = None) -> Record:
        """Return a new journal's first line, from settings that give the test rows by position.

        The arguments are those of the call that opens it, where they differ from the settings.
        """
        test_rows = [self.roster.names[row] for row in settings["test_rows"]]
        start = {"format": FORMAT, "version": VERSION, "kind": self.kind}
        start |= {"settings": settings | {"test_rows": test_rows}}
        return start | ({"arguments": arguments} if arguments else {}) | self.record()

    def fits(self, lines: list[Record]) -> bool:
        """Tell whether a journal is about this data, or about an earlier version of it."""
        if lines[0].get("kind") != self.kind:
            return False
        if any(line.get("fingerprint") == self.fingerprint for line in lines):
            return True
        return any(Match(old, self.roster).is_same_data() for old in reversed(rosters(lines)))

    def accept(self, path: Path, lines: list[Record]) -> list[Record]:
        """Return a journal's lines in the present format, or refuse them."""
        header = lines[0]
        if header.get("kind") != self.kind:
            raise OtherDataError(
                f"The journal {path} is of the kind {header.get('kind')!r}, not {self.kind!r}. "
                "It was left untouched; choose another file name."
            )
        if not self.fits(lines):
            remedy = (
                f"It is in format 1, which names rows by position. {FORMAT_1_REMEDY} Or"
                if header["version"] == 1
                else "Load the data that it belongs to, or"
            )
            raise OtherDataError(
                f"The journal {path} was made for other data, and was left untouched. "
                f"{remedy} choose another file name."
            )
        if header["version"] == 1:
            return [self.header(header["settings"]), *upgraded(lines[1:], self.roster.names)]
        return lines


def rosters(lines: list[Record]) -> list[Roster]:
    """Return each version of the data that a journal has been opened with, oldest first."""
    return [Roster(**line["data"]) for line in lines if "data" in line]


def upgraded(records: list[Record], names: list[str] | None) -> list[Record]:
    """Return the records of format 1 as format 2 has them. Without names, rows keep positions.

    Format 1 gave a row's position, gave a changed answer's place among those in force, and did not
    say which answer an undo was about.
    """

    def name(row: int) -> str | int:
        return row if names is None else names[row]

    result, n_given = [], 0
    in_force: list[int] = []
    actions: list[tuple[str, int]] = []
    for record in records:
        match record:
            case {"event": "answer"}:
                in_force.append(n_given)
                actions.append(("answer", n_given))
                n_given += 1
                item = {"row": name(record["row"])} if "row" in record else {}
                result.append({k: v for k, v in record.items() if k != "kind"} | item)
            case {"event": "change", "index": index, "label": label}:
                actions.append(("change", in_force[index]))
                result.append({"event": "change", "answer": in_force[index], "label": label})
            case {"event": "undo"}:
                action, number = actions.pop()
                if action == "answer":
                    in_force.pop()
                result.append({"event": "undo", "answer": number})
            case {"event": "batch", "rows": rows}:
                result.append({"event": "batch", "rows": list(map(name, rows))})
            case _:
                result.append(record)
    return result
