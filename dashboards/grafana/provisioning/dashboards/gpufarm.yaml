apiVersion: 1
providers:
  - name: gpufarm
    type: file
    folder: gpufarm
    folderUid: gpufarm
    allowUiUpdates: false
    options:
      path: $GPUFARM_GRAFANA_DASHBOARDS
