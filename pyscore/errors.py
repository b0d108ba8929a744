class PyscoreError(Exception):
    """A fault that the user can mend. Its message names the cause and the remedy."""


class TooFewPositives(PyscoreError):
    """No site has enough labelled questions to train on."""


class WarehouseHeld(PyscoreError):
    """Another program has the warehouse open."""
