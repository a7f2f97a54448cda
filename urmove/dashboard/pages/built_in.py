"""The pages that come with urmove, in the order of their tabs."""

from typing import Any

from urmove.dashboard.pages.cells.page import CELLS
from urmove.dashboard.pages.data.page import data_page
from urmove.dashboard.pages.explore.page import EXPLORE
from urmove.dashboard.pages.forecast.outlook.view import OUTLOOK
from urmove.dashboard.pages.forecast.page import FORECAST
from urmove.dashboard.pages.recommend.page import RECOMMEND
from urmove.dashboard.pages.report import on_screen
from urmove.dashboard.pages.report.offer import with_report
from urmove.dashboard.pages.report.page import REPORT
from urmove.dashboard.pages.routes.page import ROUTES
from urmove.dashboard.pages.trends.page import TRENDS
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.dashboard.ui.page import Page


def built_in_pages(workspaces: WorkspaceList) -> list[Page[Any]]:
    return [
        with_report(EXPLORE, on_screen.of_explore),
        with_report(TRENDS, on_screen.of_trends),
        with_report(ROUTES, on_screen.of_routes),
        with_report(FORECAST, on_screen.of_outlook, lambda view: view.subject == OUTLOOK),
        RECOMMEND,
        CELLS,
        data_page(workspaces),
        REPORT,
    ]
