# Grafana fills in the variables from its environment; docs/sql.md lists them. They have no
# braces, because with braces Grafana would also expand a dollar sign in the password.
apiVersion: 1
datasources:
  - name: gpufarm
    uid: gpufarm
    type: grafana-postgresql-datasource
    access: proxy
    editable: false
    url: $GPUFARM_GRAFANA_ADDRESS
    user: gpufarm_reader
    secureJsonData:
      password: $GPUFARM_GRAFANA_PASSWORD
    jsonData:
      database: $GPUFARM_GRAFANA_DATABASE
      sslmode: $GPUFARM_GRAFANA_SSLMODE
      postgresVersion: 1400
      timescaledb: false
      # A private farm allows the role 32 connections, and analysts share them.
      maxOpenConns: 8
      maxIdleConns: 2
      maxIdleConnsAuto: false
