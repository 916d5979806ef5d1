{{- if not .Values.adminToken.secret }}
{{- $name := include "gpufarm.adminSecret" . }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "gpufarm.labels" (list . "coordinator") | nindent 4 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 48 | b64enc) $earlier }}
{{- end }}
