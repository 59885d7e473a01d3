"""The mock's prefix cache. It saves no time, and only gives the count of cached tokens that a vendor would."""

import hashlib

from llmaccept.mock.memory import Memory
from llmaccept.mock.tokens import count_tokens
from llmaccept.wire.model.prompt import Prompt

_LEAST_TOKENS = 1024  # vendors cache no shorter prefix
_BLOCK_CHARACTERS, _MOST_BLOCKS = 512, 512


class PrefixCache:
    """Remembers how prompts began, in whole blocks."""

    def __init__(self) -> None:
        self._seen: Memory[bool] = Memory(16 << 20)

    def cached_tokens(self, prompt: Prompt, size: int) -> int:
        """Of a prompt of `size` tokens, which is then remembered."""
        if size < _LEAST_TOKENS:
            return 0
        text, digest, known = prompt.all_text()[: _BLOCK_CHARACTERS * _MOST_BLOCKS], hashlib.blake2s(), 0
        for end in range(_BLOCK_CHARACTERS, len(text), _BLOCK_CHARACTERS):
            digest.update(text[end - _BLOCK_CHARACTERS : end].encode())
            known = end if self._seen.get(digest.hexdigest()) else known
            self._seen.put(digest.hexdigest(), True, 0)
        cached = count_tokens(text[:known])
        return cached if cached >= _LEAST_TOKENS else 0
