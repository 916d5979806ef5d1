apiVersion: v2
name: gpufarm
description: Measures how GPUs' memory systems behave, across a cluster and over years
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
