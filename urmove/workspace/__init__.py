"""The `Workspace`, through which Python, the command line and the pages ask every question."""

import numpy as np
import pandas as pd

from urmove.workspace.closures import ClosureQuestions
from urmove.workspace.folder import credited, from_one_state, stored_series, stored_state
from urmove.workspace.movement import MovementQuestions
from urmove.workspace.outlooks import OutlookQuestions
from urmove.workspace.studies import StudyQuestions
from urmove.workspace.trends import TrendQuestions
lazy from urmove.sources.import_list import list_imports

__all__ = ["Workspace", "credited", "from_one_state", "stored_series", "stored_state"]


class Workspace(
    StudyQuestions, ClosureQuestions, MovementQuestions, TrendQuestions, OutlookQuestions
):
    """A city's imported data, and every question that can be asked of it.

    It follows later imports by itself, and threads may share it. A window is [start, end). A time
    is a datetime or ISO 8601 text, on the workspace's clock unless it has an offset. Geometry is in
    EPSG:4326, and is None for what is not on the map. `attrs["withheld_rows"]` of each table counts
    what `min_people` held back.

    "The paper" is Gutowski, Amghar, Camp and Hammoudi (2017), "A Framework for Context-Aware
    Service Recommendation for Mobile Users: A Focus on Mobility in Smart Cities".
    docs/definitions.md defines each figure.

    Args:
        path: The folder that `import_logs` made.
        min_people: Figures that rest on fewer people are withheld. 1 withholds nothing.

    Example:
        >>> city = urmove.Workspace("angers")
    """

    @from_one_state
    def info(self) -> dict[str, object]:
        """Say what the workspace holds.

        Returns:
            A dict of `name`, `kind`, `simulated`, `timezone`, `from`, `to`, `rows`, `people`,
            `visits`,
            `moves`, `moves_by_zone`, `access_points`, `zones`, `not_on_the_map`, `profiles`,
            `streets`, `timeout_s` and `bounce_s`, with `counts` and `cell_logs` if there are any.
            With no
            rows, it has only `name`, `timezone`, `rows` and any `cell_logs`.

        Example:
            >>> city.info()["visits"]
        """
        manifest = self.manifest
        cell_logs = {"cell_logs": list(manifest.cell_logs)} if manifest.cell_logs else {}
        kept = {"keep_days": manifest.keep_days} if manifest.keep_days else {}
        if not self.has_places:
            empty = {"name": manifest.name, "timezone": manifest.timezone, "rows": 0}
            return {**empty, **kept, **cell_logs}
        aps = self.places()
        first, last = self.period
        return {
            "name": manifest.name,
            "kind": self.words.kind,
            "simulated": manifest.simulated,
            "timezone": manifest.timezone,
            "from": first,
            "to": last,
            **(self._totals() if manifest.has_log else {}),
            **({"counts": manifest.counters.counts} if manifest.counters else {}),
            "access_points": len(aps),
            "zones": len(self.places("zone")),
            "not_on_the_map": aps.labels[~aps.on_map].tolist(),
            "profiles": self.profiles,
            "streets": self.streets is not None,
            "timeout_s": manifest.timeout_s,
            "bounce_s": manifest.bounce_s,
            **kept,
            **cell_logs,
        }

    def _totals(self) -> dict[str, object]:
        privacy, totals = self.privacy, self.manifest.totals
        if not privacy.blurs:
            too_few = privacy.too_few(np.array(totals.people))
            return {
                "rows": totals.rows,
                "people": f"fewer than {self.min_people}" if too_few else totals.people,
                "visits": totals.visits,
                "moves": totals.moves,
                "moves_by_zone": totals.zone_moves,
            }
        stats = self.window().portrait().stats
        return {
            "rows": None,
            "people": privacy.few if stats is None else stats["people"],
            "visits": None if stats is None else stats["visits"],
            "moves": int(self.window().flows()["moves"].sum()),
            "moves_by_zone": int(self.window(by="zone").flows()["moves"].sum()),
        }

    @from_one_state
    def imports(self) -> pd.DataFrame:
        """List the imports that `urmove.undo` can take back, the oldest first.

        Returns:
            A DataFrame of `number`, `time`, `files`, `rows`, `from`, `to` and the `settings` that
            were given. The rows and their period leave out what was forgotten. A workspace of
            format 1 has one import, with no time and no files.

        Example:
            >>> city.imports()
        """

        imports = list_imports(self._current().snapshot)
        return imports.drop(columns=["rows", "from", "to"]) if self.privacy.blurs else imports
