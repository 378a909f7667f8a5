"""The web page: Python turns a result into JSON, and the scripts in `static` show it on a Leaflet map."""
