"""The cores and the memory that the engine uses, and the networks that it holds."""

from pathlib import Path

from promptdial.core.machine import return_freed_memory, usable_cores
from promptdial.core.memory import free_memory
from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.network import Network
from promptdial.models.local.room import SHARE_OF_FREE_MEMORY

_SHARE_BESIDE_THE_WEIGHTS = 0.5
_LANE_SCRATCH_BYTES = 30_000_000  # what a lane needs besides its key-value cache


def default_working_memory(free_bytes: int, weights_bytes: int) -> int:
    """Returns a quarter of what is free, or less if the weights leave little."""
    share = SHARE_OF_FREE_MEMORY * free_bytes
    beside_the_weights = _SHARE_BESIDE_THE_WEIGHTS * (free_bytes - weights_bytes)
    return max(0, int(min(share, beside_the_weights)))


class Resources:
    """Shares out the *working memory*, which is what may be used besides the weights.

    ONNX Runtime fixes a network's number of threads when it loads it. So lanes need one
    network, and cores that share each operation need another. If the working memory is
    ample, it pays for holding both. Otherwise loading one closes the other.
    """

    def __init__(
        self,
        folder: Path,
        architecture: Architecture,
        threads: int | None,
        working_memory: int | None,
    ) -> None:
        self._folder = folder
        self._architecture = architecture
        self._networks: dict[int, Network] = {}  # by their number of threads
        self.cores = threads or usable_cores()

        weights_bytes = sum(path.stat().st_size for path in folder.glob("*.bin"))
        if working_memory is None:
            # The other cores may run other workers, which measure the same memory.
            own_share = min(1, self.cores / usable_cores())
            for_the_machine = default_working_memory(free_memory(), weights_bytes)
            working_memory = int(own_share * for_the_machine)
        is_ample = working_memory >= 2 * weights_bytes
        self.holds_both_networks = is_ample and self.cores > 1
        cache_bytes = working_memory
        if self.holds_both_networks:
            cache_bytes -= weights_bytes

        # Memory is counted in the tokens whose keys and values would fill it.
        token_bytes = architecture.cache_bytes_per_token
        self.cache_tokens = cache_bytes // token_bytes
        self.lane_scratch_tokens = _LANE_SCRATCH_BYTES // token_bytes

    def network_for_lanes(self) -> Network:
        """Returns a network that computes on the thread that calls it."""
        return self._network(threads=1)

    def network_for_all_cores(self) -> Network:
        """Returns a network that spreads each operation over the cores."""
        return self._network(self.cores)

    def _network(self, threads: int) -> Network:
        if threads not in self._networks:
            if not self.holds_both_networks:
                self._networks.clear()
            return_freed_memory()
            self._networks[threads] = Network(self._folder, self._architecture, threads)
        return self._networks[threads]
