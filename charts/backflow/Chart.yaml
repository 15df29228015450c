apiVersion: v2
name: backflow
description: A hub that mirrors a fleet of Kubernetes clusters into Git
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
keywords: [git, gitops, multicluster]
