"""`subaspect summarize`."""

import argparse
import logging
from dataclasses import asdict
from itertools import islice

from subaspect.cli import common
from subaspect.config import Settings
from subaspect.corpus.document import Document
from subaspect.errors import SubaspectError
from subaspect.pipeline.commands import summarizing
from subaspect.pipeline.stages.summarize import Request
from subaspect.refiner import Refiner
from subaspect.storage import Location
from subaspect.summarizer import Summarizer, check_request

_DOCUMENTS_IN_A_PAGE = 50
log = logging.getLogger("subaspect")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default=common.STDIN, help=f"{common.INPUT_HELP} By default standard input."
    )
    parser.add_argument("--out", help=f"{common.OUT_HELP} By default the summaries are printed.")
    parser.add_argument("--model", default="news", help="news (the default), news-fast or a run folder.")
    parser.add_argument("--code", default="xxx", help="1, 0 or x (either) for importance, diversity and position.")
    parser.add_argument("--sentences", type=common.positive, metavar="N", help="By default the model chooses.")
    parser.add_argument("--words", type=common.positive, metavar="N", help="A budget that is never exceeded.")
    parser.add_argument("--position-blind", action="store_true", help="Ignore the order of the sentences.")
    parser.add_argument("--refine", action="store_true", help="Pass each summary through the denoiser.")
    parser.add_argument("--denoiser", help="Implies --refine: editor (the default), overlap or a run folder.")
    parser.add_argument("--html", metavar="FILE", help="Also write a page in which switches steer the summary.")
    common.add_limit(parser)
    common.add_ray_choice(parser)
    common.add_settings(parser, preset=False, without=("reference_column",))


def run(args: argparse.Namespace) -> None:
    settings = common.load_settings(args)
    request = Request(
        check_request(args.code, args.sentences, args.words), args.sentences, args.words, args.position_blind
    )
    denoiser = args.denoiser or ("editor" if args.refine else None)
    if args.html:
        _write_page(args, settings, request, denoiser)
        if not args.out:
            return
    rows = common.apply(
        summarizing(settings, args.model, request, denoiser, args.limit), args.input, args.out, args.ray
    )
    common.print_summaries(rows)
    for row in rows:
        if any(bit not in ("x", reached) for bit, reached in zip(request.code, row["code"], strict=True)):
            log.warning("No summary of %s maps to %s. This one maps to %s.", row["id"], request.code, row["code"])


def _write_page(args: argparse.Namespace, settings: Settings, request: Request, denoiser: str | None) -> None:
    from subaspect.report.viewer import examples, viewer_page

    if not args.html.lower().endswith((".html", ".htm")) or Location.of(args.html) == Location.of(args.input):
        raise SubaspectError(f"--html takes a new file whose name ends in .html, not {args.html}.")
    if args.out and args.input == common.STDIN:
        raise SubaspectError("Standard input can be read only once. Give --html or --out, or name a file.")
    found = common.input_files(args.input)
    rows = (row for _, row in common.documents(found, settings, "ignored") if isinstance(row, Document))
    documents = list(islice(rows, args.limit or _DOCUMENTS_IN_A_PAGE))
    device = settings.resources.summarize.device
    options = asdict(request)
    code = options.pop("code")
    refiner = Refiner.load(denoiser, device) if denoiser else None
    page = viewer_page(examples(Summarizer.load(args.model, device), refiner, documents, **options), code)
    Location.of(args.html).write_bytes(page.encode())
    log.info("Wrote %d document(s) to %s", len(documents), args.html)
