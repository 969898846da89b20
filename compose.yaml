# A local Neo4j for `kgbuild push`; see docs/neo4j.md. The password needs at least eight characters.
services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD first}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474 # Neo4j Browser
      - 127.0.0.1:7687:7687 # Bolt
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: wget --quiet --spider http://127.0.0.1:7474
      interval: 3s
      retries: 40

volumes:
  neo4j-data:
