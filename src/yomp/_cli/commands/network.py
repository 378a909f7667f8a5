from typing import Annotated

import yomp
from yomp._cli.options import Planning
from yomp._cli.parsing import Kind, option


def network(
    options: Planning,
    sites: Annotated[
        str,
        option(
            "Points or areas: a table, a vector file or a raster of ids.",
            metavar="FILE",
            takes=(Kind.PLACES, Kind.RASTER),
        ),
    ],
    links: Annotated[
        str, option("The cheapest tree, all pairs, or each site's N nearest.", metavar="tree|all|N")
    ] = "tree",
) -> None:
    """The ways that join many sites, and the traffic on them."""
    from yomp._cli.job import Job
    from yomp._io.sites import read_places
    from yomp._io.writing import FORMATS
    from yomp._questions.networks.network import as_link_choice, fewest_links
    from yomp._questions.networks.network_result import require_few_lines
    from yomp._questions.result import FEATURES, TRACKS

    choice = as_link_choice(int(links) if links.strip().isdecimal() else links.strip().lower())
    if options.blocks.block_size is not None or options.blocks.work_dir:
        raise yomp.InputError(
            "A network gives whole searches to the workers, so it takes no --block-size or --work-dir."
        )
    with Job(yomp.Network, options, sites) as job:
        places = job.snapped(read_places(sites, job.style))
        has_lines = any(FORMATS[path.suffix.lower()][1] & {FEATURES, TRACKS} for path in options.outputs.output or ())
        if has_lines and isinstance(places, list):
            require_few_lines(fewest_links(len(places), choice))
        job.deliver(job.ask("network", places, links=choice))
