"""The passes. Each is an xDSL `ModulePass`, whose dataclass fields are its options."""
