import json

from yomp._cli.options import Json


def models(as_json: Json = False) -> None:
    """List the movement models."""
    from yomp._terrain.models import CATALOGUE
    from yomp._text.quantities import unit_name

    if as_json:
        print(
            json.dumps(
                {
                    name: {"unit": model.unit, "slopes": model.slopes, "origin": model.origin}
                    for name, model in CATALOGUE.items()
                }
            )
        )
        return
    rows = [(name, unit_name(model.unit), model.slopes, model.origin) for name, model in CATALOGUE.items()]
    for row in [("Model", "Cost in", "Range of slopes", "Origin"), *rows]:
        print("{:<26}{:<15}{:<17}{}".format(*row))
    print("\nwheeled:0.08 sets the critical slope (0.12 by default), and cycling:20 the level speed (15 km/h).")
    print("--model FILE reads a table of slope and speed.")
