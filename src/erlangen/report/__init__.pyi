from .clouds import fit_page as fit_page
from .networks import comparison_page as comparison_page
from .networks import embedding_page as embedding_page
from .networks import group_page as group_page
