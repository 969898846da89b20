// How many papers of each year ran on each device. Papers with no year come first.
// $device: device = null -- only this device
MATCH (p:Paper)-[:RAN_ON]->(:Setup)-[:OF_DEVICE]->(h:Hardware)
WHERE h.id = $device OR $device IS NULL
RETURN p.year AS year, h.name AS device, count(DISTINCT p) AS papers
ORDER BY coalesce(year, 0), papers DESC, device
