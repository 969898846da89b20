// Papers that ran on a cloud platform, each with its sentence.
// $platform: platform -- such as colab
MATCH (p:Paper)-[:USES_PLATFORM]->(c:Platform {id: $platform})
OPTIONAL MATCH (p)-[:HAS_EVIDENCE]->(e:Evidence {rank: 1})-[:SUPPORTS]->(:Platform {id: $platform})
RETURN p.id AS id, p.title AS title, p.year AS year, p.source AS source,
       c.name AS platform, e.text AS evidence, e.page AS page
ORDER BY id
