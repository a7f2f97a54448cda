"""What a workspace holds, to compare live rows with an import."""

import urmove
from urmove.workspace import stored_state


def stored(city):
    """Every visit as a query gets it, and the totals."""
    tables = []
    for by in ("ap", "zone"):
        level, totals = stored_state(city).level(by), city.manifest.totals
        visits = level.visits(totals.first_us, totals.last_us).to_table(level.places.ids)
        rows = (tuple(map(str, row.values())) for row in visits.to_pylist())
        tables += [sorted(rows), level.places.table.to_pylist()]
    return tables, totals


def derived_again(city):
    """With the same key, so that the pseudonyms can be compared too."""
    live = stored(city)
    return live, stored(urmove.import_logs(city.path, quiet=True))
