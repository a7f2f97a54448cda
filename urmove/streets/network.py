"""The walking graph: built and simplified with osmnx, stored as a table, and back."""

from collections import defaultdict

import networkx as nx
import numpy as np
import osmnx as ox
import pyarrow as pa
import shapely

from urmove.common.arrays import Floats
from urmove.common.credits import OPENSTREETMAP, STREETS_CREDIT
from urmove.common.geometry import Feature, Geometries, decode, distance_m, to_metres
from urmove.streets import schema
from urmove.streets.tags import Walkway, walkway

_CRS = "epsg:4326"
_SECOND_CARRIAGEWAY_PENALTY = 1.6
_CARRIAGEWAYS_APART_M = 40.0


def build_edges(lines: list[Feature], areas: list[Feature]) -> pa.Table:
    second = _second_carriageways(lines)
    walks = []
    for row, (tags, line) in enumerate(lines):
        if way := walkway(tags, outline=False):
            penalty = max(way.penalty, _SECOND_CARRIAGEWAY_PENALTY if row in second else 0)
            walks.append((way._replace(penalty=penalty), line))
    for tags, area in areas:
        if way := walkway(tags, outline=True):
            walks += [(way, ring) for ring in shapely.get_rings(shapely.get_parts(area))]
    if not walks:
        return schema.EDGES.empty_table()

    graph, points = _detailed_graph(walks)
    graph = ox.simplify_graph(graph, edge_attrs_differ=["way"], remove_rings=False)
    junctions = {node: number for number, node in enumerate(graph)}
    rows = []
    for u, v, data in graph.edges(data=True):
        line = data.get("geometry") or shapely.linestrings(points[[u, v]])
        # Every segment is in the graph twice, a loop included.
        if u < v or (u == v and line.coords[1] < line.coords[-2]):
            ends = {"u": junctions[u], "v": junctions[v]}
            rows.append(
                {**ends, **data["way"]._asdict(), "length_m": data["length"], "geometry": line.wkb}
            )
    return pa.Table.from_pylist(rows, schema.EDGES)


def _second_carriageways(lines: list[Feature]) -> set[int]:
    """Find one side of each divided street. Routes avoid it, so that flows add up on the other."""
    one_way = defaultdict(list)
    for row, (tags, _) in enumerate(lines):
        if tags.get("oneway") == "yes" and "name" in tags and "highway" in tags:
            one_way[tags["name"]].append(row)
    second = set()
    for rows in one_way.values():
        lat = lines[rows[0]].geometry.bounds[1]
        ways = to_metres(np.array([lines[row].geometry for row in rows]), lat)
        starts, ends = (shapely.get_coordinates(shapely.get_point(ways, end)) for end in (0, -1))
        headings = ends - starts
        against = headings @ headings[shapely.length(ways).argmax()] < 0
        first_side = shapely.multilinestrings(ways[~against])
        beside = shapely.dwithin(first_side, shapely.centroid(ways), _CARRIAGEWAYS_APART_M)
        second.update(np.array(rows)[against & beside].tolist())
    return second


def _detailed_graph(
    walks: list[tuple[Walkway, shapely.LineString]],
) -> tuple[nx.MultiDiGraph, Floats]:
    """Build a graph with a node for each position, as downloaded features have no node ids."""
    walks = sorted(walks, key=lambda walk: walk[0].penalty)
    coordinates, owners = shapely.get_coordinates([line for _, line in walks], return_index=True)
    points, nodes = np.unique(coordinates.round(7), axis=0, return_inverse=True)
    steps = np.flatnonzero((owners[:-1] == owners[1:]) & (nodes[:-1] != nodes[1:]))
    # Where ways overlap, the first, which is the cheapest, stands for them all.
    pairs = np.sort(np.column_stack([nodes[steps], nodes[steps + 1]]), axis=1)
    pairs, first = np.unique(pairs, axis=0, return_index=True)
    lengths_m = distance_m(points[pairs[:, 0]], points[pairs[:, 1]])

    graph = nx.MultiDiGraph(crs=_CRS)
    graph.add_nodes_from((node, {"x": x, "y": y}) for node, (x, y) in enumerate(points.tolist()))
    for (u, v), owner, length_m in zip(
        pairs.tolist(), owners[steps[first]].tolist(), lengths_m.tolist(), strict=True
    ):
        graph.add_edge(u, v, way=walks[owner][0], length=length_m)
        graph.add_edge(v, u, way=walks[owner][0], length=length_m)
    return graph, points


def to_graph(edges: pa.Table) -> nx.MultiDiGraph:
    graph = nx.MultiDiGraph(crs=_CRS, simplified=True, **{STREETS_CREDIT: OPENSTREETMAP})
    lines: Geometries = decode(edges["geometry"])
    rows = edges.drop_columns("geometry").to_pylist()
    for edge, (row, line, back) in enumerate(zip(rows, lines, shapely.reverse(lines), strict=True)):
        u, v, length_m = row.pop("u"), row.pop("v"), row.pop("length_m")
        data = {key: value for key, value in row.items() if value is not None}
        # osmnx pairs the two directions of a segment by their osmid.
        data |= {"osmid": edge, "oneway": False, "length": length_m}
        graph.add_edge(u, v, **data, reversed=False, geometry=line)
        graph.add_edge(v, u, **data, reversed=True, geometry=back)
        for node, (x, y) in zip((u, v), shapely.get_coordinates(line)[[0, -1]], strict=True):
            graph.nodes[node].update(x=float(x), y=float(y))
    nx.set_node_attributes(graph, ox.stats.count_streets_per_node(graph), "street_count")
    return graph
