// The devices that most papers ran on.
// $limit: integer = 20 -- the most rows to give
MATCH (p:Paper)-[:RAN_ON]->(:Setup)-[:OF_DEVICE]->(h:Hardware)
RETURN h.name AS device, h.kind AS kind, count(DISTINCT p) AS papers
ORDER BY papers DESC, device
LIMIT $limit
