"""A paper's devices, their counts and memory, and its compute times. `setups` is the way in."""
