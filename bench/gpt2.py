"""Holds examples/gpt2.ric to the transformers library on distilgpt2, which it downloads, and times both."""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch
from huggingface_hub import hf_hub_download
from options import option_parser
from report import milliseconds, print_header, print_row
from sides import REPEATS, Ricci, median_seconds
from transformers import AutoModelForCausalLM

MODEL = "distilbert/distilgpt2"
PROMPT_TOKENS = 128
NEW_TOKENS = 16
MOST_DIFFERENCE = 1e-3


def main() -> int:
    parser = option_parser(__doc__)
    ricci = Ricci(parser.parse_args().ricci, "cpu")

    weights = hf_hub_download(MODEL, "model.safetensors")
    prompt = numpy.random.default_rng(1).integers(0, 50_000, PROMPT_TOKENS)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "logits.npy")
        (times, made), _ = ricci.evaluate(
            f"""
            weights, saved = args; args = ()
            import "examples/gpt2.ric"
            model, prompt = load_model(weights), {prompt.tolist()}
            forward() = realize(logits(model, states(model, prompt)[0]))
            decode() = generate(model, prompt, {NEW_TOKENS})
            fn timed(f) {{ start = clock(); f(); clock() - start }}
            save(saved, forward())
            (map(f -> map(turn -> timed(f), range({REPEATS})), (forward, decode)), decode())""",
            weights,
            str(saved),
        )
        ours = numpy.load(saved)

    model: Any = AutoModelForCausalLM.from_pretrained(MODEL)
    ids = torch.from_numpy(prompt)[None]
    options = {"max_new_tokens": NEW_TOKENS, "do_sample": False, "pad_token_id": model.config.eos_token_id}
    works: dict[str, Callable[[], Any]] = {
        "the logits of every token": lambda: model(ids).logits[0],
        f"{NEW_TOKENS} more tokens": lambda: model.generate(
            ids, attention_mask=torch.ones_like(ids), **options
        )[0],
    }
    print_header(f"A prompt of {PROMPT_TOKENS} tokens (ms)", "Ricci", "PyTorch", "PyTorch / Ricci")
    with torch.inference_mode():
        for (title, work), samples in zip(works.items(), times, strict=True):
            seconds, theirs = statistics.median(samples), median_seconds(work)
            print_row(title, milliseconds(seconds), milliseconds(theirs), f"{theirs / seconds:.2f}")
        logits, tokens = (work().numpy() for work in works.values())
    difference = numpy.abs(ours - logits).max()
    print(f"\nthe logits differ by {difference:.1e} at most")
    if difference > MOST_DIFFERENCE or made != tokens[PROMPT_TOKENS:].tolist():
        print("WRONG: the logits or the tokens differ")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
