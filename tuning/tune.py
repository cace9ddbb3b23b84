"""Trains the adapter on lessons. Run it again with the same arguments to resume."""

import argparse
import hashlib
import json
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor

from adapter import read_adapter, write_adapter
from frozen import DEVICE
from network import Network
from packs import Pack, packs_of

SAVE_EVERY, WARM_UP = 10, 8


def loss_of(network: Network, pack: Pack) -> Tensor:
    tokens, places, visible, asked, answers = (
        torch.tensor(values, device=DEVICE)
        for values in (pack.tokens, pack.places, pack.visible(), pack.asked, pack.answers)
    )
    return F.cross_entropy(network.logits(tokens, places, visible, asked), answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("model", "lessons", "out"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--rate", type=float, default=5e-4)
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--count", action="store_true", help="only say how many steps the round has")
    options = parser.parse_args()
    if options.start and options.start.resolve() == (options.out / "adapter.gguf").resolve():
        raise SystemExit(f"The round writes over {options.start}, and could then not resume. Start from a copy of it.")

    tokenizer = Tokenizer.from_file(str(options.model / "tokenizer.json"))
    lessons = options.lessons.read_text()
    work = list(packs_of([json.loads(line) for line in lessons.splitlines()], lambda text: tokenizer.encode(text).ids))
    print(f"The round has {len(work)} steps.", flush=True)
    if options.count:
        return
    network = Network(options.model)
    trained = [tensor for part in network.adapter.values() for tensor in (part.down, part.up)]
    optimizer = torch.optim.AdamW(trained, betas=(0.9, 0.98), weight_decay=0, fused=True)

    # A checkpoint belongs to one round: other lessons or another start begin a new one.
    start = options.start.read_bytes() if options.start else b""
    name = hashlib.sha256(f"{options.rate} {lessons}".encode() + start).hexdigest()[:12]
    checkpoint, done = options.out / f"round-{name}.pt", 0
    options.out.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        done, values, state = torch.load(checkpoint, map_location=DEVICE)
        optimizer.load_state_dict(state)
        for tensor, value in zip(trained, values, strict=True):
            tensor.data.copy_(value)
    elif options.start:
        read_adapter(network, options.start)

    began, losses = time.time(), []
    for step in range(done + 1, len(work) + 1):
        optimizer.param_groups[0]["lr"] = options.rate * min(step / WARM_UP, 1, 0.03 + 1.4 * (1 - step / len(work)))
        loss = loss_of(network, work[step - 1])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % SAVE_EVERY == 0 or step in (1, 2, 3, len(work)):
            pace = (time.time() - began) / len(losses)
            print(f"step {step}/{len(work)}: loss {sum(losses) / len(losses):.3f}, {pace:.1f} s a step", flush=True)
            torch.save((step, trained, optimizer.state_dict()), options.out / "next.pt")
            (options.out / "next.pt").replace(checkpoint)
            write_adapter(network, options.out / "adapter.gguf")
            began, losses = time.time(), []
    write_adapter(network, options.out / "adapter.gguf")
    print(f"The adapter is {options.out / 'adapter.gguf'}. tuning/README.md says how to measure it and how to ship it.")


if __name__ == "__main__":
    main()
