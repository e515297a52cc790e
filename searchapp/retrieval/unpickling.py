"""Read pickles that may be anyone's, as plain data alone."""

import pickle
from typing import IO, Any, NoReturn


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        """Every class or function that a pickle uses is looked up here, so this one can call nothing."""
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


def load_plain(file: IO[bytes]) -> Any:
    """Numbers, text and containers of them. Anything else is an `UnpicklingError`."""
    try:
        return _PlainUnpickler(file).load()
    except Exception as error:  # a malformed pickle may raise almost anything
        raise pickle.UnpicklingError(str(error)) from error
