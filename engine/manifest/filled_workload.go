package manifest

import "cmp"

func fillOmittedInWorkload(id ID, obj Map) {
	spec := mapAt(obj, "spec")
	switch id.Kind {
	case "Deployment":
		deploymentDefaults.fill(spec, "")
		fillOmittedInStrategy(ensureMap(spec, "strategy"), deploymentRollingDefaults)
	case "DaemonSet":
		daemonSetDefaults.fill(spec, "")
		fillOmittedInStrategy(ensureMap(spec, "updateStrategy"), daemonSetRollingDefaults)
	case "StatefulSet":
		statefulSetDefaults.fill(spec, "")
		claimRetentionDefaults.fill(ensureMap(spec, "persistentVolumeClaimRetentionPolicy"), "")
		// A StatefulSet that states only its type of strategy gets no rollingUpdate.
		if strategy := ensureMap(spec, "updateStrategy"); strategy["type"] == nil || strategy["rollingUpdate"] != nil {
			fillOmittedInStrategy(strategy, statefulSetRollingDefaults)
		}
		visit(spec, "volumeClaimTemplates", func(claim Map) {
			defaults{"apiVersion": "v1", "kind": "PersistentVolumeClaim"}.fill(claim, "")
			defaults{"phase": "Pending"}.fill(ensureMap(claim, "status"), "")
			volumeModeDefault.fill(claim, "spec")
		})
	case "Job":
		fillOmittedInJob(id.Name, spec)
	case "CronJob":
		cronJobDefaults.fill(spec, "")
	}
}

func fillOmittedInStrategy(strategy Map, rolling defaults) {
	fillStrategy(strategy)
	if strategy["type"] == "RollingUpdate" {
		rolling.fill(ensureMap(strategy, "rollingUpdate"), "")
	}
}

func fillOmittedInJob(name string, spec Map) {
	if spec["parallelism"] == nil {
		defaults{"completions": int64(1), "parallelism": int64(1)}.fill(spec, "")
	}
	jobDefaultsFor(spec).fill(spec, "")
	if spec["manualSelector"] != true {
		labels := ensureMap(ensureMap(mapAt(spec, "template"), "metadata"), "labels")
		defaults{"job-name": name, "batch.kubernetes.io/job-name": name}.fill(labels, "")
	}
}

// fillOmittedInPodSpec adds the defaults that both Pods and templates get.
func fillOmittedInPodSpec(pod Map) {
	podDefaults.fill(pod, "")
	ensureMap(pod, "securityContext")
	if account := serviceAccountOf(pod); account != "" {
		pod["serviceAccountName"], pod["serviceAccount"] = account, account
	}
	visitContainers(pod, fillOmittedInContainer)
	visit(pod, "volumes", func(volume Map) {
		fillVolume(volume)
		for _, source := range []string{"configMap", "secret", "projected", "downwardAPI"} {
			fileModeDefault.fill(volume, source)
		}
		defaults{"type": ""}.fill(volume, "hostPath")
		visit(volume, "downwardAPI.items", fillOmittedInFieldRefs)
		visit(volume, "projected.sources.downwardAPI.items", fillOmittedInFieldRefs)
		tokenDefaults.fill(volume, "projected.sources.serviceAccountToken")
		volumeModeDefault.fill(volume, "ephemeral.volumeClaimTemplate.spec")
	})
}

func fillOmittedInContainer(container Map) {
	containerDefaults.fill(container, "")
	if container["imagePullPolicy"] == nil {
		container["imagePullPolicy"] = impliedPullPolicy(stringAt(container, "image"))
	}
	ensureMap(container, "resources")
	protocolDefault.fill(container, "ports")
	visit(container, "env.valueFrom", fillOmittedInFieldRefs)
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		visit(container, probe, func(probe Map) {
			probeDefaults.fill(probe, "")
			defaults{"service": ""}.fill(probe, "grpc")
		})
	}
	visitHTTPGets(container, func(httpGet Map) { defaults{"path": "/", "scheme": "HTTP"}.fill(httpGet, "") })
}

func fillOmittedInFieldRefs(source Map) {
	defaults{"apiVersion": "v1"}.fill(source, "fieldRef")
	defaults{"divisor": "0"}.fill(source, "resourceFieldRef")
	defaults{"optional": false}.fill(source, "fileKeyRef")
}

// fillOmittedInPod adds what the server gives to a Pod, but not to a template.
func fillOmittedInPod(pod Map) {
	spec := mapAt(pod, "spec")
	account := cmp.Or(serviceAccountOf(spec), "default")
	defaults{"enableServiceLinks": true, "serviceAccountName": account, "serviceAccount": account}.fill(spec, "")
	visitContainers(spec, func(container Map) {
		fillHostPorts(spec, container)
		if resources := mapAt(container, "resources"); resources["limits"] != nil {
			defaults(mapAt(resources, "limits")).fill(ensureMap(resources, "requests"), "")
		}
	})
}
