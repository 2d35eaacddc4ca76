(module):
  A type annotation:
  - ('pass', 'fail', 'inconclusive') → ('inconclusive', 'fail', 'inconclusive')
  - ('pass', 'fail', 'inconclusive') → ('pass', 'inconclusive', 'inconclusive')
  - ('pass', 'fail', 'inconclusive') → ('pass', 'fail', 'pass')
  - ('pass', 'fail', 'inconclusive') → ('pass', 'fail', 'fail')
