from ._errors import InputError as InputError
