"""A re-analysis's page and files."""

from barometer.publication import Reanalysis
from barometer.site import charts, downloads
from barometer.site.paths import slug
from barometer.site.views import File, Output, Page
from barometer.tables.formats import to_csv


def reanalysis_pages(each: Reanalysis) -> Output:
    folder, report = f"reanalyses/{slug(each.name)}", each.report
    dots = [
        charts.Dot(
            row["comparison"],
            row["scaled"],
            text=f"{row['flips']} of {row['compared']}" if row["compared"] else "",
            hollow=not row["finding"],
            instead="too few answers",
        )
        for row in report["movements"]
    ]
    mde, items = report.meta["mde"], report.meta["items"]
    chart = charts.dot_plot(
        dots,
        axis=f"Propositions that changed side, of {items}",
        band=charts.Band(0, mde, f"Below the floor of {mde:g}") if mde else None,
        domain=(0, 1.1 * max(1, mde or 0, *(dot.value or 0 for dot in dots))),
        whole=True,
    )
    context = {"each": each, "report": report, "chart": chart, "folder": folder}
    yield Page(f"{folder}/index.html", "reanalysis.html", each.question, context)
    files = {f"reanalyses/{each.name}/{name}": path for name, path in each.files.items()}
    readme = "This folder is a Barometer workspace. In it, run:\n\n    barometer verify\n"
    yield File(f"{folder}/{slug(each.name)}.zip", downloads.archive(files, readme))
    yield from (File(f"{folder}/{table.name}.csv", to_csv(table)) for table in report.tables)
