"""Load a Hugging Face model and run it on batches of word pieces. All use of PyTorch is here."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from xxhash import xxh3_128

_loading = Lock()


def load_network(name: str | PathLike[str], device: str | None, dtype: str) -> "Network":
    """The model of this name or in this folder, which a process loads once."""
    folder, files = Path(name).expanduser(), []
    if folder.is_dir():  # Its model may have been trained further since it was loaded.
        name = folder.resolve()
        files = [(path, path.stat().st_mtime_ns) for path in sorted(folder.rglob("*.*"))]
    with _loading:
        return _load(str(name), device, dtype, tuple(files))


@lru_cache(4)
def _load(name: str, device: str | None, dtype: str, files: tuple) -> "Network":
    try:
        import torch
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError(
            f"A transformer needs {error.name}, from the extra 'neural'. In a copy of the source "
            "of sklearn-compdist, run: pip install '.[neural]'"
        ) from error
    model = SentenceTransformer(name, device=device, model_kwargs={"dtype": getattr(torch, dtype)})
    if not getattr(model.tokenizer, "is_fast", False):
        raise ValueError(
            f"The model {name!r} cannot give words vectors in context: it is no transformer with "
            "a tokenizer that tells where each piece stands in the text."
        )
    if model.device.type == "cpu" and dtype == "float32" and torch.backends.mkldnn.is_available():
        for module in model[0].modules():
            if type(module) is torch.nn.Linear:
                module.forward = partial(_linear_by_onednn, module)
    return Network(model.eval())


def _linear_by_onednn(layer: Any, inputs: Any) -> Any:
    """PyTorch's default for float32 is MKL, which has half of oneDNN's speed on AMD processors."""
    from torch.nn.functional import linear

    return linear(inputs.to_mkldnn(), layer.weight, layer.bias).to_dense()


class _LastLayerReached(Exception):
    """Ends a pass through the model early."""


class Network:
    """A transformer, its tokenizer, and the modules that pool its states into a text's vector.

    A *piece* is a token of that tokenizer. Layer 0 is the input of the first block.
    """

    def __init__(self, model: Any) -> None:
        import torch

        self.tokenizer, self.device = model.tokenizer, model.device
        self.transformer = model[0].auto_model
        self.pooling = [module.float() for module in list(model)[1:]]
        self.prompt: str = model.prompts.get(model.default_prompt_name) or ""
        self.n_layers: int = self.transformer.config.num_hidden_layers
        self.word_dimensions: int = self.transformer.config.hidden_size
        self.pieces_per_batch = 1024 if self.device.type == "cpu" else 16384
        self._blocks = next(
            (
                module
                for module in self.transformer.modules()
                if isinstance(module, torch.nn.ModuleList) and len(module) == self.n_layers
            ),
            None,
        )
        self._lock = Lock()  # Hooks on the blocks and the tokenizer's settings are shared state.

        # The special pieces and the prompt that surround every input.
        sample = self.tokenizer("a", return_special_tokens_mask=True)
        first, last = np.flatnonzero(np.equal(sample["special_tokens_mask"], 0))[[0, -1]]
        prompt = self.tokenizer(self.prompt.rstrip(), add_special_tokens=False)["input_ids"]
        self._opening = sample["input_ids"][:first] + prompt
        self._closing = sample["input_ids"][last + 1 :]
        self.max_pieces: int = model.max_seq_length - len(self._opening) - len(self._closing)

        state = xxh3_128(f"{model}{self.transformer.config.to_json_string()}{self.prompt}".encode())
        state.update(f"{self.device.type}{self.tokenizer.backend_tokenizer.to_str()}".encode())
        for weights in model.state_dict().values():
            state.update(weights.cpu().reshape(-1).view(torch.uint8).numpy().data)
        self.fingerprint = state.hexdigest()

    def tokenize(self, texts: Sequence[str]) -> list[tuple[list[int], np.ndarray]]:
        """For each text, all its pieces and the characters where each starts and stops."""
        space = " " if self.prompt.endswith(" ") else ""  # It belongs to the text's first piece.
        with self._lock:
            found = self.tokenizer(
                # A lone surrogate becomes "?", which keeps the offsets.
                [space + text.encode(errors="replace").decode() for text in texts],
                add_special_tokens=False,
                return_offsets_mapping=True,
                verbose=False,
            )
        return [
            (ids, np.array(offsets, np.int64).reshape(-1, 2) - len(space))
            for ids, offsets in zip(found["input_ids"], found["offset_mapping"], strict=True)
        ]

    def run(
        self, inputs: Sequence[list[int]], layers: Sequence[int], pool: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each piece's mean state in some layers and, with `pool`, the vector of each input."""
        import torch

        rows = [self._opening + pieces + self._closing for pieces in inputs]
        lengths = np.array([len(row) for row in rows])
        is_piece = np.arange(max(1, lengths.max())) < lengths[:, None]
        ids = np.full(is_piece.shape, self.tokenizer.pad_token_id or 0)
        ids[is_piece] = np.concatenate(rows)
        features: dict[str, Any] = {
            "input_ids": torch.as_tensor(ids, device=self.device),
            "attention_mask": torch.as_tensor(is_piece, device=self.device).long(),
        }
        with torch.inference_mode():
            states = self._states(features, {*layers, *([self.n_layers] if pool else [])})
            pooled = np.empty((len(rows), 0), np.float32)
            if pool:
                features["token_embeddings"] = states[self.n_layers]
                features |= {"prompt_length": len(self._opening)} if self.prompt else {}
                for module in self.pooling:
                    features = module(features)
                pooled = features["sentence_embedding"].cpu().numpy()
        if not layers:
            return np.empty((len(rows), 0, 0), np.float32), pooled
        mean = torch.stack([states[layer] for layer in layers]).mean(dim=0)
        return mean[:, len(self._opening) :].cpu().numpy(), pooled

    def _states(self, features: dict[str, Any], layers: set[int]) -> dict[int, Any]:
        """The hidden states of some layers. The blocks after the last of them do not run."""
        if self._blocks is None:  # As in ALBERT, which runs one block many times.
            hidden = self.transformer(**features, output_hidden_states=True).hidden_states
            return {layer: hidden[layer].float() for layer in layers}
        states = {}

        def keep_input(layer: int, block: Any, args: tuple, kwargs: dict[str, Any]) -> None:
            states[layer] = (args[0] if args else kwargs["hidden_states"]).float()
            if layer == max(layers):
                raise _LastLayerReached

        with self._lock, ExitStack() as hooks, suppress(_LastLayerReached):
            for layer in layers - {self.n_layers}:
                register = self._blocks[layer].register_forward_pre_hook
                hooks.enter_context(register(partial(keep_input, layer), with_kwargs=True))
            states[self.n_layers] = self.transformer(**features).last_hidden_state.float()
        return states
