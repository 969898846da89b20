// The libraries and programs used by the papers that ran on a device.
// $device: device -- such as "tpu v3"
// $limit: integer = 20 -- the most rows to give
MATCH (p:Paper)-[:RAN_ON]->(:Setup)-[:OF_DEVICE]->(:Hardware {id: $device})
MATCH (p)-[:USES_SOFTWARE]->(t:Software)
RETURN t.name AS software, count(DISTINCT p) AS papers
ORDER BY papers DESC, software
LIMIT $limit
