from pathlib import Path

from model_gates import serve


def load(context):
    top = float(Path(__file__).with_name(context.options["checkpoint"]).read_text())
    return {"classify": lambda state, options: [top, 1 - top]}


serve(load)
