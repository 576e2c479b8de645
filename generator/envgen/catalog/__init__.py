"""What envgen knows about toolchains: components, where they come from, and what cannot work."""

from envgen.catalog.catalog import Catalog, Extras, Refusal, Resolved
from envgen.catalog.loading import load

__all__ = ["Catalog", "Extras", "Refusal", "Resolved", "load"]
