// The 10 m MGRS square of a WGS 84 longitude and latitude.

const RADIANS = Math.PI / 180;
const [EQUATOR, FLATTENING] = [6378137, 1 / 298.257223563];
const ECCENTRICITY = Math.sqrt(FLATTENING * (2 - FLATTENING));
const LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ";

function mgrsText(lon, lat) {
  const [square, east, north] = lat < -80 || lat > 84 ? polarSquare(lon, lat) : utmSquare(lon, lat);
  return [square, ...[east, north].map((metres) => String(Math.floor(metres / 10) % 1e4).padStart(4, "0"))].join(" ");
}

function isometricLatitude(lat) {
  const sine = Math.sin(lat * RADIANS);
  return Math.atanh(sine) - ECCENTRICITY * Math.atanh(ECCENTRICITY * sine);
}

function utmZone(lon, lat) {
  if (lat >= 56 && lat < 64 && lon >= 3 && lon < 12) return 32; // Norway
  if (lat >= 72 && lon >= 0 && lon < 42) return 31 + 2 * Math.floor((lon + 3) / 12); // Svalbard
  return (Math.floor((lon + 180) / 6) % 60) + 1;
}

// Krüger's series for the transverse Mercator projection.
function utmSquare(lon, lat) {
  const [zone, n] = [utmZone(lon, lat), FLATTENING / (2 - FLATTENING)];
  const [turn, tangent] = [(lon - zone * 6 + 183) * RADIANS, Math.sinh(isometricLatitude(lat))];
  const [xi, eta] = [Math.atan2(tangent, Math.cos(turn)), Math.atanh(Math.sin(turn) / Math.hypot(1, tangent))];
  const terms = [n / 2 - (2 * n ** 2) / 3 + (5 * n ** 3) / 16, (13 * n ** 2) / 48 - (3 * n ** 3) / 5, (61 * n ** 3) / 240];
  const series = (ofXi, ofEta) =>
    terms.reduce((sum, term, at) => sum + term * ofXi((2 * at + 2) * xi) * ofEta((2 * at + 2) * eta), 0);
  const radius = ((0.9996 * EQUATOR) / (1 + n)) * (1 + n ** 2 / 4);
  const east = 5e5 + radius * (eta + series(Math.cos, Math.sinh));
  const north = (lat < 0 ? 1e7 : 0) + radius * (xi + series(Math.sin, Math.cosh));
  const band = LETTERS[Math.min(Math.floor(lat / 8) + 12, 21)];
  const column = LETTERS[((zone - 1) % 3) * 8 + Math.floor(east / 1e5) - 1];
  const row = LETTERS[(Math.floor(north / 1e5) + (zone % 2 ? 0 : 5)) % 20];
  return [`${twoDigits(zone)}${band} ${column}${row}`, east, north];
}

function polarSquare(lon, lat) {
  const [e, isNorth] = [ECCENTRICITY, lat > 0];
  const scale = (2 * 0.994 * EQUATOR) / Math.sqrt((1 + e) ** (1 + e) * (1 - e) ** (1 - e));
  const radius = scale * Math.exp(-isometricLatitude(Math.abs(lat)));
  const east = 2e6 + radius * Math.sin(lon * RADIANS);
  const north = 2e6 + radius * Math.cos(lon * RADIANS) * (isNorth ? -1 : 1);
  const column = "ABCFGHJKLPQRSTUXYZ".at(Math.floor(east / 1e5) - 20);
  const row = LETTERS[Math.floor(north / 1e5) - (isNorth ? 13 : 8)];
  return [`${(isNorth ? "YZ" : "AB")[+(east >= 2e6)]} ${column}${row}`, east, north];
}
