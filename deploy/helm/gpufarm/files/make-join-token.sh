#!/usr/bin/env bash
# A join token holds the farm's key, so only a running farm can make one. This asks for one, and
# puts it in the Secret that the agents wait for, unless that has one.
set -euo pipefail

ACCOUNT=/var/run/secrets/kubernetes.io/serviceaccount

secret() {
    curl -fsS --cacert "$ACCOUNT/ca.crt" --header @<(echo "Authorization: Bearer $(<$ACCOUNT/token)") \
        "https://kubernetes.default.svc/api/v1/namespaces/$(<$ACCOUNT/namespace)/secrets/$SECRET" "$@"
}

current=$(secret)
if [[ $current =~ \"token\":\ *\" ]]; then
    echo "The Secret $SECRET has a join token."
    exit
fi

until curl -fsS --output /dev/null "$GPUFARM_URL/healthz"; do
    sleep 2
done
token=$(gpufarm token create "kubernetes-$(date -u +%Y%m%dT%H%M%S)" --role join --expires never | base64 -w0)
secret --request PATCH --header 'Content-Type: application/merge-patch+json' --output /dev/null \
    --data @- <<<"{\"data\": {\"token\": \"$token\"}}"
