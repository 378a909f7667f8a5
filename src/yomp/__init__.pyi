# The public interface. `__init__.py` reads this file, and loads each name when it is first used.

from . import cluster as cluster
from . import judge as judge
from ._grid.grid import Grid as Grid
from ._grid.places import XY as XY
from ._grid.places import LonLat as LonLat
from ._io.reading import read as read
from ._io.ways import read_barriers as read_barriers
from ._io.ways import read_ways as read_ways
from ._io.writing import write as write
from ._maps.figure import draw as draw
from ._orienteer import Itinerary as Itinerary
from ._orienteer import orienteer as orienteer
from ._questions.areas import Catchments as Catchments
from ._questions.areas import Isochrones as Isochrones
from ._questions.climb import Climb as Climb
from ._questions.climb import climb as climb
from ._questions.corridor import Corridor as Corridor
from ._questions.corridor import corridor as corridor
from ._questions.matrix import Matrix as Matrix
from ._questions.matrix import matrix as matrix
from ._questions.networks.network import network as network
from ._questions.networks.network_result import Network as Network
from ._questions.people.coverage import coverage as coverage
from ._questions.people.coverage_result import Coverage as Coverage
from ._questions.people.locate import locate as locate
from ._questions.people.locate_result import Locations as Locations
from ._questions.reach import Reach as Reach
from ._questions.reach import reach as reach
from ._questions.route import route as route
from ._questions.route import routes as routes
from ._questions.route_result import Route as Route
from ._questions.sources import Site as Site
from ._questions.surface import Surface as Surface
from ._questions.surface import surface as surface
from ._questions.tour import tour as tour
from ._questions.tour_result import Tour as Tour
from ._questions.tracks.fit_result import Fit as Fit
from ._runtime.errors import InputError as InputError
from ._runtime.errors import NoRouteError as NoRouteError
from ._runtime.errors import YompError as YompError
from ._runtime.errors import YompWarning as YompWarning
from ._terrain.terrain import Terrain as Terrain
from ._track_questions import fit as fit
from ._track_questions import follow as follow

__version__: str
