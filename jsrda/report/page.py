"""The report as one HTML file that loads nothing else."""

from base64 import b64encode

from jsrda.report import notes, study_tables
from jsrda.report.comparisons import Analysis
from jsrda.report.drawing import draw_picture, png_bytes
from jsrda.report.event_tables import event_tables
from jsrda.report.figures import Confusion, heat_maps
from jsrda.report.scores import metric_name, with_interval
from jsrda.report.timeline import Timeline

SHADES = 20


def _shade(percentage: float) -> str:
    return f"s{round(percentage * SHADES / 100)}"


def _shade_styles() -> str:
    """From white to dark blue, with whichever of dark and white text reads better."""
    rules = []
    for step in range(SHADES + 1):
        lightness = 98 - 68 * (step / SHADES) ** 1.3
        rules.append(
            f".s{step}{{background:hsl(212 68% {lightness:.0f}%);color:{'#fff' if lightness < 56 else '#111'}}}"
        )
    return "".join(rules)


def format_html(analysis: Analysis, plots: list[bytes | None]) -> str:
    """`plots` holds a PNG for each sweep."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("jsrda.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shade": _shade,
        "interval": with_interval,
        "drawn": lambda picture: png_bytes(draw_picture(*picture)),
        "png": lambda png: "data:image/png;base64," + b64encode(png).decode(),
    }
    environment.globals |= {"notes": notes, "tables": study_tables, "heat_maps": heat_maps, "Confusion": Confusion}
    environment.globals |= {"event_tables": event_tables, "Timeline": Timeline}
    return environment.get_template("report.html").render(
        analysis=analysis,
        study=analysis.study,
        sweeps=list(zip(analysis.sweeps, plots, strict=True)),
        metric_name=metric_name,
        shade_styles=_shade_styles(),
    )
