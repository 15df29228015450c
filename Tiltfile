# tilt up runs a local fleet with no container engine. With a kind context, it builds
# the image and installs the chart instead. See docs/development.md.

analytics_settings(enable=False)
version_settings(check_updates=False, constraint='>=0.33.0')

config.define_string('mode', usage='local or kind (default: kind if the current context is of kind)')
config.define_string('dir', usage='folder for binaries, kubeconfigs and the repository (default: bin/tilt)')
config.define_string('probe-port', usage="loopback port of the hub's health probes (default: 18081)")
settings = config.parse()

PRODUCT = ['apis', 'charts/backflow/crds', 'charts/backflow/crds.go', 'cmd', 'controllers', 'engine', 'internal', 'providers', 'go.mod', 'go.sum']
SOURCES = ['east', 'west']
COMMITTER = 'Backflow <noreply@backflow.dev>'

def button(name, text, icon, resource, args):
    v1alpha1.ui_button(name=name, text=text, icon_name=icon, location={'component_type': 'Resource', 'component_id': resource})
    v1alpha1.cmd(name=name, args=args, dir=config.main_dir, start_on=v1alpha1.start_on_spec(ui_buttons=[name]),
                 annotations={'tilt.dev/resource': resource, 'tilt.dev/log-span-id': 'button:' + name})

def local_fleet():
    docker_prune_settings(disable=True)
    dir = os.path.abspath(settings.get('dir', 'bin/tilt'))
    port = int(settings.get('probe-port', '18081'))
    demo, backflow = os.path.join(dir, 'demo'), os.path.join(dir, 'backflow')
    step = [demo, dir]

    def server(resource, name, args):
        running = ['sh', '-c', 'test -s "$0" && kill -0 "$(cat "$0")"', os.path.join(dir, name + '.pid')]
        local_resource(resource, serve_cmd=step + args, resource_deps=['tools'], labels=['servers'], allow_parallel=True,
                       readiness_probe=probe(period_secs=1, exec=exec_action(running)))

    local_resource('tools', ['sh', '-c', 'go run ./e2e/fleet/prepare && go build -o "$0" ./e2e/demo', demo], labels=['setup'])
    server('git', 'git', ['git'])
    server('hub-cluster', 'hub', ['cluster', 'hub'])
    for name in SOURCES:
        server(name, name, ['cluster', name])
        button('change-' + name, 'Roll out a new image', 'edit', name, step + ['change', name])

    local_resource('crds', step + ['install'], deps=['charts/backflow/crds', 'charts/backflow/files/role.yaml'],
                   resource_deps=['hub-cluster'], labels=['setup'])
    local_resource('hub', ['go', 'build', '-o', backflow, './cmd/backflow'], deps=PRODUCT, ignore=['**/*_test.go', '**/testdata'],
                   serve_cmd=[backflow, 'hub', '--kubeconfig', os.path.join(dir, 'hub-backflow.kubeconfig'),
                              '--health-probe-bind-address', '127.0.0.1:%d' % port, '--log-encoding=console',
                              '--default-committer', COMMITTER],
                   serve_env={'POD_NAMESPACE': 'backflow-system'}, resource_deps=['crds'], labels=['backflow'],
                   readiness_probe=probe(period_secs=1, http_get=http_get_action(port, host='127.0.0.1', path='/readyz')))
    button('status', 'Fleet status', 'list', 'hub', [backflow, 'status', '--kubeconfig', os.path.join(dir, 'hub.kubeconfig')])
    local_resource('mirror', step + ['mirror'], resource_deps=['hub', 'git'] + SOURCES, labels=['backflow'])

    # tilt ci has nobody to press a button.
    if config.tilt_subcommand == 'ci':
        local_resource('change', step + ['change', SOURCES[0]], resource_deps=['mirror'], labels=['backflow'])

def kind_hub():
    docker_build('backflow', '.')
    k8s_yaml(encode_yaml({'apiVersion': 'v1', 'kind': 'Namespace', 'metadata': {'name': 'backflow-system'}}))
    k8s_yaml(helm('charts/backflow', name='backflow', namespace='backflow-system',
                  set=['image.repository=backflow', 'image.tag=dev', 'defaultCommitter=' + COMMITTER]))

on_kind = k8s_context().startswith('kind-')
mode = settings.get('mode', 'kind' if on_kind else 'local')
if mode == 'local':
    local_fleet()
elif mode != 'kind':
    fail('--mode is local or kind, not %r' % mode)
elif not on_kind:
    fail('--mode=kind needs a context of kind, and the current one is %r' % k8s_context())
else:
    kind_hub()
