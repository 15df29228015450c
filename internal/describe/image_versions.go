package describe

import "slices"

// ImageVersions shortens some images to what tells them apart. If all have one repository, it returns that, and each
// image's tag or digest. Otherwise the repository is empty, and the names stay whole.
func ImageVersions(images []string) (repository string, versions map[string]string) {
	images = slices.Compact(slices.Sorted(slices.Values(images)))
	forms := []func(image) string{image.version, func(i image) string { return i.tag + i.digest }}
	for _, form := range forms {
		versions = map[string]string{}
		taken := map[string]bool{}
		for _, name := range images {
			parsed := parseImage(name)
			if repository = parseImage(images[0]).repository; parsed.repository == repository {
				versions[name] = shortenImage(form(parsed))
				taken[versions[name]] = true
			}
		}
		if len(taken) == len(images) {
			return repository, versions
		}
	}
	for _, name := range images {
		versions[name] = name
	}
	return "", versions
}
