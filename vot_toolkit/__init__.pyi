__version__: str

from .analysis import Comparison as Comparison
from .analysis import Study as Study
from .api import evaluate as evaluate
from .api import report as report
from .api import score as score
from .checks.dataset import check_dataset as check_dataset
from .checks.tracker import check_tracker as check_tracker
from .datasets import Dataset as Dataset
from .datasets import Sequence as Sequence
from .datasets import load_dataset as load_dataset
from .datasets.downloading import download as download
from .datasets.generated import generate_dataset as generate_dataset
from .errors import InputError as InputError
from .errors import UsageError as UsageError
from .packing import pack as pack
from .plugins import Frame as Frame
from .plugins import load_plugin as load_plugin
from .regions import Box as Box
from .regions import Mask as Mask
from .regions import Polygon as Polygon
from .regions import box_overlap as box_overlap
from .regions import read_table as read_table
from .tuning import tune as tune
from .visuals import figure as figure
from .visuals import filmstrip as filmstrip
from .visuals import render as render
