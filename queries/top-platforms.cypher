// The cloud platforms that most papers ran on.
// $limit: integer = 20 -- the most rows to give
MATCH (:Paper)-[:USES_PLATFORM]->(c:Platform)
RETURN c.name AS platform, count(*) AS papers
ORDER BY papers DESC, platform
LIMIT $limit
