"""kbkit against a sentence-transformers model at its defaults and at its best, on one device."""

from functools import partial
from itertools import product

import torch

from benchmarks.measure import best_of, print_table
from kbkit.models.devices import placement

WARM_UP = 64


def add_options(parser):
    parser.add_argument("--device", help="by default the best there is, as in kbkit")
    parser.add_argument("--repeats", type=int, default=2, help="the best of these is reported")


def on_cpu(arguments):
    return placement(arguments.device)[0].type == "cpu"


def race(arguments, load_peer, ours, texts, unit, error):
    """`load_peer(**settings)` gives the peer's function. All return arrays, so the device is idle.

    The peer's best precision and batch size are found by trying each on all the texts. `error`
    is a heading, and a function of an array and that of the peer at its defaults.
    """
    device, dtype = placement(arguments.device)
    dtypes = [dtype] if on_cpu(arguments) else dict.fromkeys([dtype, torch.float16])
    sizes = (4, 8, 16, 32) if on_cpu(arguments) else (64, 128, 256, 512, 1024)
    peers = {each: load_peer(device=str(device), model_kwargs={"dtype": each}) for each in dtypes}
    trials = {
        f"Peer at its best: {each}, batches of {size}": partial(peers[each], batch_size=size)
        for each, size in product(dtypes, sizes)
    }
    for peer in peers.values():
        peer(texts[:WARM_UP])
    best = min(trials, key=lambda name: best_of(1, partial(trials[name], texts)))
    runs = {
        "Peer at its defaults": load_peer(device=str(device)),
        best: trials[best],
        "kbkit": ours,
    }
    results, seconds = {}, {}
    for name, run in runs.items():
        run(texts[:WARM_UP])
        seconds[name] = best_of(
            arguments.repeats, lambda name=name, run=run: results.update({name: run(texts)})
        )
    (heading, measure), exact = error, next(iter(results.values()))
    print_table(
        [f"On {device}", f"{unit} a second", "kbkit is faster by", heading],
        [
            [name, len(texts) / time, time / seconds["kbkit"], measure(results[name], exact)]
            for name, time in seconds.items()
        ],
    )
